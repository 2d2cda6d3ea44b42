/* Converts the nested rows of a TPROF report to samples. A row's ticks include those of its children, and the remainder
 * is a sample of the row itself. */
#pragma once

#include "importers/common/flat-builder.h"

typedef enum
{
  EMBER_TPROF_PROCESS,
  EMBER_TPROF_THREAD,
  EMBER_TPROF_MODULE,
  EMBER_TPROF_SYMBOL,
  EMBER_TPROF_OFFSET,
  EMBER_TPROF_N_LEVELS,
} EmberTprofLevel;

static constexpr guint EMBER_TPROF_ABSENT = G_MAXUINT;

typedef struct
{
  EmberFlatBuilder *flat_builder;
  GArray *samples;                    /* EmberFlatSample */
  guint depths[EMBER_TPROF_N_LEVELS]; /* of each level, or EMBER_TPROF_ABSENT */
  guint64 start;                      /* the address of the current symbol, or 0 */
  const char *file;                   /* its source file, or nullptr */
  bool exceeds_parent;                /* some rows have more ticks than their parent */

  /*< private >*/
  guint n_levels;
  guint n_open;
  guint64 remaining_ticks[EMBER_TPROF_N_LEVELS];
  GString *names[EMBER_TPROF_N_LEVELS];
  EmberFlatSample sample; /* its thread and frame are EMBER_NONE until they are needed */
  guint32 line;
  guint64 offset;
} EmberTprofSection;

/* Returns nullptr unless `title` lists distinct levels, as "Process_Module" does. */
EmberTprofSection *ember_tprof_section_new (EmberFlatBuilder *flat_builder, EmberStr title);
void ember_tprof_section_free (EmberTprofSection *self);

/* Both return false if the row is malformed or its parent level is not open. */
bool ember_tprof_section_add_row (EmberTprofSection *self, EmberTprofLevel level, guint64 ticks, EmberStr name);
bool ember_tprof_section_add_offset (EmberTprofSection *self, guint64 ticks, guint64 offset, guint32 line);
/* Returns the frame of the current symbol, or EMBER_NONE. */
EmberFrameId ember_tprof_section_get_symbol (EmberTprofSection *self);
void ember_tprof_section_close (EmberTprofSection *self);

static inline bool
ember_tprof_section_has_level (const EmberTprofSection *self, EmberTprofLevel level)
{
  return self->depths[level] != EMBER_TPROF_ABSENT;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberTprofSection, ember_tprof_section_free)
