/* Event types, their fields, and the decoded events of one type. All are immutable, and readable from any thread. */
#pragma once

#include <math.h>

#include "model/store/profile.h"

/* The names of the two fields that give an event's interval, in every format. */
#define EMBER_FIELD_NAME_TIME "startTime"
#define EMBER_FIELD_NAME_DURATION "duration"

/* A missing integer, address, boolean or time. */
static constexpr gint64 EMBER_NO_INTEGER = G_MININT64;
static constexpr guint64 EMBER_NO_STACK_KEY = G_MAXUINT64;
static constexpr guint EMBER_MAX_CATEGORY_DEPTH = 4;
/* The number of object members in a field path. */
static constexpr guint EMBER_MAX_MEMBER_DEPTH = 15;

/* Selects the member of EmberFieldValue. */
typedef enum : guint8
{
  EMBER_FIELD_INTEGER,
  EMBER_FIELD_ADDRESS, /* `integer`, displayed in hexadecimal */
  EMBER_FIELD_BOOLEAN, /* `integer`, 0 or 1 */
  EMBER_FIELD_TIME,    /* `integer`, in nanoseconds on the recorder's clock */
  EMBER_FIELD_REAL,    /* NaN if it is missing */
  EMBER_FIELD_TEXT,
  EMBER_FIELD_OBJECT,
} EmberFieldKind;

typedef struct EmberEventType EmberEventType;
typedef struct EmberEventObject EmberEventObject;

/* Text belongs to the table. It is valid UTF-8 with no control character but the line feed, nullptr if it is empty or
 * missing, and interned, so equal strings of one table are equal pointers. */
typedef union
{
  gint64 integer;
  double real;
  const char *text;
  const EmberEventObject *object; /* nullptr if it is missing */
} EmberFieldValue;

typedef struct
{
  const char *name; /* the members of an inline struct are separate fields: "heapSpace.committedSize" */
  const char *label;
  const char *description;
  EmberFieldKind kind;
  bool is_unsigned; /* `integer` has the bits of a guint64 */
  /* EMBER_UNIT_NANOSECONDS, EMBER_UNIT_BYTES or EMBER_UNIT_FRACTION; any other for a plain number. */
  EmberUnit unit;
  const char *suffix;                /* follows the formatted value: "/s", " Hz" */
  const EmberEventType *object_type; /* for EMBER_FIELD_OBJECT */
} EmberEventField;

/* The type of events, or of objects. The profile owns it and its strings, of which none is nullptr. */
struct EmberEventType
{
  const char *name;
  const char *label;
  const char *description;
  const char *categories[EMBER_MAX_CATEGORY_DEPTH]; /* outermost first; the unused ones are nullptr */
  guint64 count;
  GArray *fields; /* EmberEventField */
  bool has_threads;
  bool has_stacks;
  bool exceeds_field_limit;
};

/* A value that events share and that has fields of its own, such as a class, a thread or an old object. Objects can
 * refer to each other in cycles, so a loop that follows a member needs a bound. */
struct EmberEventObject
{
  const EmberEventType *type;
  const char *text; /* its display name, as for EmberFieldValue.text */
  EmberFieldValue values[];
};

typedef struct
{
  EmberProfile *profile;
  const EmberEventType *type;
  guint32 n_rows;
  EmberFieldValue **columns; /* by field index; nullptr for a field that was not requested */
  EmberThreadId *threads;    /* by row; EMBER_NONE for an event without a thread */
  guint64 *stack_keys;       /* by row; see ember_event_table_read_stack() */
  char *warning;             /* why events may be missing, or nullptr */

  /*< private >*/
  int time_field;
  int duration_field;
  EmberArena memory;
} EmberEventTable;

/* A field of a table's events, or of the objects that they refer to. */
typedef struct
{
  const EmberEventField *field; /* nullptr if there is no such field; then every value is missing */
  const EmberFieldValue *values;
  guint8 n_members;
  guint16 members[EMBER_MAX_MEMBER_DEPTH];
} EmberEventColumn;

EmberEventTable *ember_event_table_ref (EmberEventTable *self);
void ember_event_table_unref (EmberEventTable *self);

static inline const EmberEventField *
ember_event_type_get_field (const EmberEventType *self, guint index)
{
  return &g_array_index (self->fields, EmberEventField, index);
}

/* A `path` is a field's name, optionally followed by members of objects: "object.referrer.field.name". */

/* Returns the index of the field that `path` starts with, or -1. */
int ember_event_type_find_root (const EmberEventType *self, const char *path);
/* Returns the field that `path` ends with, or nullptr. */
const EmberEventField *ember_event_type_find_field (const EmberEventType *self, const char *path);
EmberEventColumn ember_event_table_find_column (const EmberEventTable *self, const char *path);

/* These three accept a null `self`, and return EMBER_NO_INTEGER, "" or nullptr if a step of `path` is missing or has
 * another kind. The text of an object is its display name. */
gint64 ember_event_object_get_integer (const EmberEventObject *self, const char *path);
const char *ember_event_object_get_text (const EmberEventObject *self, const char *path);
const EmberEventObject *ember_event_object_get_object (const EmberEventObject *self, const char *path);

/* The same for a column. */
gint64 ember_event_column_get_integer (const EmberEventColumn *self, guint32 row);
const char *ember_event_column_get_text (const EmberEventColumn *self, guint32 row);
const EmberEventObject *ember_event_column_get_object (const EmberEventColumn *self, guint32 row);

/* Returns the start of an event on the recorder's clock, or EMBER_NO_TIME. */
gint64 ember_event_table_get_time (const EmberEventTable *self, guint32 row);
/* Returns 0 for an instant. The sum with the start does not overflow. */
gint64 ember_event_table_get_duration (const EmberEventTable *self, guint32 row);

/* Appends `frame` as the text of a field: "pkg.Class.method:12". */
void ember_frame_append_location (GString *text, const EmberSymbols *symbols, EmberFrameId frame);

static inline EmberFieldValue
ember_field_get_missing_value (EmberFieldKind kind)
{
  if (kind == EMBER_FIELD_REAL)
    return (EmberFieldValue) { .real = (double) NAN };
  if (kind == EMBER_FIELD_TEXT || kind == EMBER_FIELD_OBJECT)
    return (EmberFieldValue) {};
  return (EmberFieldValue) { .integer = EMBER_NO_INTEGER };
}

static inline bool
ember_field_is_missing (EmberFieldKind kind, EmberFieldValue value)
{
  if (kind == EMBER_FIELD_REAL)
    return isnan (value.real);
  return value.integer == ember_field_get_missing_value (kind).integer;
}

/* `self->field` must not be nullptr. */
static inline EmberFieldValue
ember_event_column_get_value (const EmberEventColumn *self, guint32 row)
{
  EmberFieldValue value = self->values[row];

  for (guint i = 0; i < self->n_members; i++)
    {
      if (value.object == nullptr)
        return ember_field_get_missing_value (self->field->kind);
      value = value.object->values[self->members[i]];
    }
  return value;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberEventTable, ember_event_table_unref)
