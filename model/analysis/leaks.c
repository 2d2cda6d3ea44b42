#include "model/analysis/leaks.h"

#include <glib/gi18n.h>

#include "model/base/error.h"
#include "model/base/hash.h"
#include "model/base/memory-limit.h"
#include "model/providers/event-reader.h"

/* The JVM writes at most 200 references of a path. The limit ends a cycle in a corrupt file. */
static constexpr guint MAX_PATH_LENGTH = 256;
static constexpr gint64 MODIFIER_STATIC = 0x8;

typedef struct
{
  EmberLeakCandidate candidate;
  GArray *ages; /* gint64 */
  guint32 oldest_row;
} Group;

typedef struct
{
  EmberLeaks *leaks;
  EmberOwnCode *own_code;
  const EmberEventTable *events;
  EmberEventColumn objects;
  EmberEventColumn roots;
  EmberEventColumn sizes;
  EmberEventColumn allocation_times;
  GArray *groups;
  EmberMap index_of_group;
} LeakReader;

/* Returns an interned copy of `text` on one line, or nullptr if it is empty. */
static const char *
add_string (LeakReader *self, const char *text)
{
  g_autofree char *line = g_strdelimit (g_strdup (text), "\n", ' ');

  return *line != '\0' ? g_string_chunk_insert_const (self->leaks->strings, line) : nullptr;
}

/* The same, and frees `text`. */
static const char *
take_string (LeakReader *self, char *text)
{
  g_autofree char *owned_text = text;

  return add_string (self, owned_text);
}

static const EmberEventObject *
get_referrer (const EmberEventObject *object)
{
  return ember_event_object_get_object (object, "referrer.object");
}

/* Returns the class that `object`, a java.lang.Class, stands for, or nullptr for any other object. */
static const char *
get_represented_class (const EmberEventObject *object)
{
  const char *description = ember_event_object_get_text (object, "description");

  return g_str_has_prefix (description, "Class Name: ") ? description + strlen ("Class Name: ") : nullptr;
}

/* Returns "Owner.field" for the field that refers to `object`, or nullptr if no field does. */
static const char *
describe_field (LeakReader *self, const EmberEventObject *object)
{
  const char *name = ember_event_object_get_text (object, "referrer.field.name");
  const gint64 modifiers = ember_event_object_get_integer (object, "referrer.field.modifiers");
  const char *owner = modifiers & MODIFIER_STATIC ? get_represented_class (get_referrer (object)) : nullptr;

  if (*name == '\0')
    return nullptr;
  if (owner == nullptr)
    owner = ember_event_object_get_text (object, "referrer.object.type");
  return take_string (self, g_strconcat (owner, ".", name, nullptr));
}

static const char *
describe_root (LeakReader *self, const EmberEventObject *root)
{
  if (root == nullptr)
    return nullptr;

  GString *text = g_string_new (ember_event_object_get_text (root, "system"));
  const char *details[] = { ember_event_object_get_text (root, "type"),
                            ember_event_object_get_text (root, "description") };

  for (gsize i = 0; i < G_N_ELEMENTS (details); i++)
    if (*details[i] != '\0' && !g_str_equal (details[i], "<unknown>"))
      g_string_append_printf (text, "%s%s", text->len > 0 ? ", " : "", details[i]);
  return take_string (self, g_string_free (text, false));
}

static bool
is_jdk_class (const char *name)
{
  return g_str_has_prefix (name, "java.") || g_str_has_prefix (name, "javax.") || g_str_has_prefix (name, "com.sun.") ||
         g_str_has_prefix (name, "jdk.") || g_str_has_prefix (name, "sun.");
}

static const char *
find_holder (LeakReader *self, guint32 row)
{
  const EmberEventObject *object = ember_event_column_get_object (&self->objects, row);

  for (guint i = 0; get_referrer (object) != nullptr && i < MAX_PATH_LENGTH; i++, object = get_referrer (object))
    {
      const gint64 modifiers = ember_event_object_get_integer (object, "referrer.field.modifiers");
      const char *owner = ember_event_object_get_text (object, "referrer.object.type");

      /* The links of a list or a tree refer to their own class, and the holder is further up. */
      if (*ember_event_object_get_text (object, "referrer.field.name") != '\0' &&
          (modifiers & MODIFIER_STATIC ||
           (!is_jdk_class (owner) && !g_str_equal (owner, ember_event_object_get_text (object, "type")))))
        return describe_field (self, object);
    }
  return describe_root (self, ember_event_column_get_object (&self->roots, row));
}

static const char *
describe_reference (LeakReader *self, const EmberEventObject *object)
{
  const gint64 index = ember_event_object_get_integer (object, "referrer.array.index");

  if (index >= 0)
    return take_string (self, g_strdup_printf ("[%" G_GINT64_FORMAT "]", index));
  return describe_field (self, object);
}

static GArray *
read_path (LeakReader *self, guint32 row)
{
  const EmberEventObject *object = ember_event_column_get_object (&self->objects, row);
  const char *root = describe_root (self, ember_event_column_get_object (&self->roots, row));
  GArray *path = g_array_new (false, false, sizeof (EmberLeakStep));

  if (root == nullptr && get_referrer (object) == nullptr)
    return path;
  for (; object != nullptr && path->len < MAX_PATH_LENGTH; object = get_referrer (object))
    {
      const gint64 n_omitted = ember_event_object_get_integer (object, "referrer.skip");
      EmberLeakStep step = { describe_reference (self, object),
                             add_string (self, ember_event_object_get_text (object, "type")),
                             add_string (self, ember_event_object_get_text (object, "description")) };

      if (get_referrer (object) == nullptr && root != nullptr)
        step.reference = take_string (self, g_strdup_printf (_ ("GC root: %s"), root));
      g_array_prepend_val (path, step);
      if (n_omitted <= 0)
        continue;
      step = (EmberLeakStep){ .reference =
                                  take_string (self, g_strdup_printf (_ ("… (references omitted: %s)"),
                                                                      ember_format_count ((guint64) n_omitted).text)) };
      g_array_prepend_val (path, step);
    }
  return path;
}

static void
set_site (LeakReader *self, EmberLeakCandidate *candidate, const GArray *stack)
{
  const EmberSymbols *symbols = self->events->profile->symbols;

  if (stack->len == 0)
    return;
  candidate->frame = g_array_index (stack, EmberFrameId, stack->len - 1);
  for (guint i = stack->len; !candidate->is_own && i-- > 0;)
    if (ember_own_code_contains (self->own_code, g_array_index (stack, EmberFrameId, i)))
      {
        candidate->frame = g_array_index (stack, EmberFrameId, i);
        candidate->is_own = true;
      }

  const EmberFrame *frame = ember_symbols_get_frame (symbols, candidate->frame);

  candidate->method = add_string (self, ember_symbols_get_function (symbols, frame->function)->name);
  if (frame->line > 0)
    candidate->line = frame->line;
  self->leaks->has_stacks = true;
}

static Group *
find_group (LeakReader *self, guint32 row, const GArray *stack)
{
  const EmberEventObject *object = ember_event_column_get_object (&self->objects, row);
  Group group = { .candidate = { .class_name = add_string (self, ember_event_object_get_text (object, "type")),
                                 .frame = EMBER_NONE,
                                 .line = -1,
                                 .size = -1,
                                 .max_age = -1,
                                 .holder = find_holder (self, row) },
                  .oldest_row = row };

  set_site (self, &group.candidate, stack);

  const guint64 key =
      ember_hash_pair (ember_hash_pair ((guintptr) group.candidate.method, (guint64) group.candidate.line),
                       ember_hash_pair ((guintptr) group.candidate.class_name, (guintptr) group.candidate.holder));
  const guint32 index = ember_map_add (&self->index_of_group, key, self->groups->len);

  if (index == self->groups->len)
    {
      group.ages = g_array_new (false, false, sizeof (gint64));
      g_array_append_val (self->groups, group);
    }
  return &g_array_index (self->groups, Group, index);
}

static void
add_sample (LeakReader *self, guint32 row, const GArray *stack)
{
  Group *group = find_group (self, row, stack);
  const gint64 size = ember_event_column_get_integer (&self->sizes, row);
  const gint64 allocation_time = ember_event_column_get_integer (&self->allocation_times, row);
  gint64 age;

  group->candidate.n_samples++;
  if (size >= 0 && ckd_add (&group->candidate.size, MAX (group->candidate.size, 0), size))
    group->candidate.size = G_MAXINT64;
  if (allocation_time == EMBER_NO_INTEGER ||
      ckd_sub (&age, ember_event_table_get_time (self->events, row), allocation_time))
    return;
  age = MAX (age, 0);
  g_array_append_val (group->ages, age);
  if (age > group->candidate.max_age)
    {
      group->candidate.max_age = age;
      group->oldest_row = row;
    }
}

static int
compare_ages (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

static int
compare_groups (gconstpointer a, gconstpointer b)
{
  const EmberLeakCandidate *first = &((const Group *) a)->candidate, *second = &((const Group *) b)->candidate;

  if (first->n_samples != second->n_samples)
    return EMBER_COMPARE (second->n_samples, first->n_samples);
  return first->is_own != second->is_own ? second->is_own - first->is_own
                                         : EMBER_COMPARE (second->max_age, first->max_age);
}

/* Moves the groups to the result. */
static void
finish_groups (LeakReader *self)
{
  g_array_sort (self->groups, compare_groups);
  for (guint i = 0; i < self->groups->len; i++)
    {
      Group *group = &g_array_index (self->groups, Group, i);
      g_autoptr (GArray) ages = g_steal_pointer (&group->ages);

      g_array_sort (ages, compare_ages);
      group->candidate.rank = i + 1;
      group->candidate.min_age = ages->len > 0 ? g_array_index (ages, gint64, 0) : -1;
      group->candidate.median_age = ages->len > 0 ? g_array_index (ages, gint64, (ages->len - 1) / 2) : -1;
      group->candidate.path = read_path (self, group->oldest_row);
      self->leaks->has_paths |= group->candidate.path->len > 0;
      g_array_append_val (self->leaks->candidates, group->candidate);
    }
}

/* Each dump repeats the objects that are still alive. The metric has only the last dump of each JVM, and all samples of
 * a dump have its time. */
static bool
read_dump_times (EmberProfile *profile, EmberMap *times, GCancellable *cancellable, GError **error)
{
  const EmberMetric *metric = ember_profile_find_metric (profile, EMBER_LEAK_METRIC);

  if (metric == nullptr || profile->events == nullptr)
    {
      g_set_error_literal (error, EMBER_ERROR, EMBER_ERROR_NOT_FOUND,
                           _ ("The capture has no old-object samples. Record with "
                              "-XX:StartFlightRecording:settings=profile,path-to-gc-roots=true. Some JDK releases "
                              "take none with Shenandoah or ZGC."));
      return false;
    }

  const GArray *batches = ember_profile_get_samples (profile, metric, cancellable, error);

  for (guint i = 0; batches != nullptr && i < batches->len; i++)
    for (guint32 index = 0; index < g_array_index (batches, EmberBatch, i).length; index++)
      ember_map_add (times, (guint64) ember_batch_get (&g_array_index (batches, EmberBatch, i), index).time, 0);
  return batches != nullptr;
}

static bool
read_samples (LeakReader *self, const EmberMap *dump_times, GCancellable *cancellable, GError **error)
{
  for (guint32 row = 0; row < self->events->n_rows; row++)
    {
      if (ember_map_lookup (dump_times, (guint64) ember_event_table_get_time (self->events, row)) == EMBER_NONE)
        continue;

      g_autoptr (GArray) stack = ember_event_table_read_stack (self->events, row, cancellable, error);

      if (stack == nullptr)
        return false;
      add_sample (self, row, stack);
    }
  return ember_memory_check ((gsize) self->groups->len * MAX_PATH_LENGTH * sizeof (EmberLeakStep), error);
}

static void
candidate_clear (gpointer data)
{
  g_array_unref (((EmberLeakCandidate *) data)->path);
}

static void
group_clear (gpointer data)
{
  g_clear_pointer (&((Group *) data)->ages, g_array_unref);
}

EmberLeaks *
ember_leaks_new (EmberProfile *profile, EmberOwnCode *own_code, GCancellable *cancellable, GError **error)
{
  static const char *const paths[] = { "object", "root", "objectSize", "allocationTime", nullptr };
  g_auto (EmberMap) dump_times = {};

  if (!read_dump_times (profile, &dump_times, cancellable, error))
    return nullptr;

  g_autoptr (EmberEventTable) events =
      ember_profile_read_events (profile, "jdk.OldObjectSample", paths, cancellable, error);

  if (events == nullptr)
    return nullptr;

  g_autoptr (EmberLeaks) self = g_atomic_rc_box_new0 (EmberLeaks);
  g_autoptr (GArray) groups = g_array_new (false, false, sizeof (Group));
  LeakReader reader = { .leaks = self,
                        .own_code = own_code,
                        .events = events,
                        .objects = ember_event_table_find_column (events, "object"),
                        .roots = ember_event_table_find_column (events, "root"),
                        .sizes = ember_event_table_find_column (events, "objectSize"),
                        .allocation_times = ember_event_table_find_column (events, "allocationTime"),
                        .groups = groups };

  *self = (EmberLeaks){ .candidates = g_array_new (false, false, sizeof (EmberLeakCandidate)),
                        .warning = g_strdup (events->warning),
                        .strings = g_string_chunk_new (1024) };
  g_array_set_clear_func (self->candidates, candidate_clear);
  g_array_set_clear_func (groups, group_clear);

  const bool succeeded = read_samples (&reader, &dump_times, cancellable, error);

  ember_map_clear (&reader.index_of_group);
  if (!succeeded)
    return nullptr;
  finish_groups (&reader);
  return g_steal_pointer (&self);
}

EmberLeaks *
ember_leaks_ref (EmberLeaks *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
leaks_finalize (gpointer data)
{
  EmberLeaks *self = data;

  g_array_unref (self->candidates);
  g_string_chunk_free (self->strings);
  g_free (self->warning);
}

void
ember_leaks_unref (EmberLeaks *self)
{
  g_atomic_rc_box_release_full (self, leaks_finalize);
}

char *
ember_leaks_dup_notice (const EmberLeaks *self)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (self->warning != nullptr)
    g_strv_builder_add (builder, self->warning);
  if (!self->has_stacks)
    g_strv_builder_add (builder, _ ("The recording has no allocation sites; settings=profile records them."));
  if (!self->has_paths)
    g_strv_builder_add (builder, _ ("The recording has no paths to GC roots; add path-to-gc-roots=true to "
                                    "-XX:StartFlightRecording or to jcmd PID JFR.dump."));

  g_auto (GStrv) sentences = g_strv_builder_end (builder);

  return *sentences != nullptr ? g_strjoinv (" ", sentences) : nullptr;
}
