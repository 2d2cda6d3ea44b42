#include "ui/workspace/metric-menu.h"

#include <glib/gi18n.h>

#include "model/compare/relation.h"
#include "model/store/metric-role.h"
#include "ui/widgets/menus.h"

/* A larger group lists this many metrics, and has the others in a submenu. */
static constexpr guint MAX_GROUP_LENGTH = 4;

/* Each group has the roles after those of the previous group, up to `last_role`. */
static const struct
{
  EmberMetricRole last_role;
  const char *title;
} groups[] = {
  { EMBER_METRIC_ROLE_THREAD_DUMP, N_ ("Execution") },
  { EMBER_METRIC_ROLE_PAGE_FAULTS, N_ ("Memory") },
  { EMBER_METRIC_ROLE_CONTEXT_SWITCHES, N_ ("Waiting") },
  { EMBER_METRIC_ROLE_OTHER, N_ ("Other Events") },
};

static void
append_metric (GMenu *menu, const EmberMetric *metric)
{
  g_autofree char *text =
      g_strdup_printf ("%s · %s", metric->spec.label, ember_metric_format (metric, metric->total.weight).text);

  ember_menu_append_text (menu, text, "workbench.metric", g_variant_new_string (metric->spec.id));
}

/* Appends a section with the metrics of the group at `index`, unless it has none. */
static void
append_group (GMenu *menu, const EmberProfile *profile, gsize index)
{
  const guint first_role = index > 0 ? groups[index - 1].last_role + 1u : 0;
  g_autoptr (GPtrArray) metrics = g_ptr_array_new ();
  g_autoptr (GMenu) section = g_menu_new ();
  g_autoptr (GMenu) submenu = g_menu_new ();

  for (guint role = first_role; role <= groups[index].last_role; role++)
    for (guint i = 0; i < profile->metrics->len; i++)
      {
        EmberMetric *metric = g_ptr_array_index (profile->metrics, i);

        if (!metric->is_baseline && ember_metric_get_role (metric) == role)
          g_ptr_array_add (metrics, metric);
      }

  const bool has_submenu = metrics->len > MAX_GROUP_LENGTH + 1;

  for (guint i = 0; i < metrics->len; i++)
    append_metric (has_submenu && i >= MAX_GROUP_LENGTH ? submenu : section, g_ptr_array_index (metrics, i));
  if (has_submenu)
    {
      g_autofree char *label = g_strdup_printf (_ ("%u More"), metrics->len - MAX_GROUP_LENGTH);

      g_menu_append_submenu (section, label, G_MENU_MODEL (submenu));
    }
  if (metrics->len > 0)
    g_menu_append_section (menu, profile->metrics->len > MAX_GROUP_LENGTH ? _ (groups[index].title) : nullptr,
                           G_MENU_MODEL (section));
}

static void
append_relation (
    GMenu *menu, const char *text, EmberRelation relation, const EmberMetric *metric, const EmberMetric *other)
{
  ember_menu_append_text (menu, text, "workbench.relation",
                          g_variant_new ("(uss)", relation, metric->spec.id, other->spec.id));
}

static void
append_relations (GMenu *menu, const EmberProfile *profile, const EmberMetric *current)
{
  g_autoptr (GArray) presets = ember_profile_list_relation_presets (profile);
  g_autoptr (GMenu) relations = g_menu_new ();
  g_autoptr (GMenu) divisors = g_menu_new ();

  for (guint i = 0; i < profile->metrics->len; i++)
    {
      const EmberMetric *metric = g_ptr_array_index (profile->metrics, i);

      /* The two columns of a folded file may be two counters. */
      if (metric != current && (metric->paired_metric == nullptr ||
                                (metric == current->paired_metric && metric->spec.label != current->spec.label)))
        append_relation (divisors, metric->spec.label, EMBER_RELATION_RATIO, current, metric);
    }
  for (guint i = 0; i < presets->len; i++)
    {
      const EmberRelationPreset *preset = &g_array_index (presets, EmberRelationPreset, i);

      append_relation (relations, preset->label, preset->relation, preset->metric, preset->other);
    }
  if (g_menu_model_get_n_items (G_MENU_MODEL (divisors)) > 0)
    g_menu_append_submenu (relations, _ ("Color by _Ratio To"), G_MENU_MODEL (divisors));
  g_menu_append_section (menu, nullptr, G_MENU_MODEL (relations));
}

GMenuModel *
ember_metric_menu_new (const EmberProfile *profile, const EmberMetric *current)
{
  GMenu *menu = g_menu_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (groups); i++)
    append_group (menu, profile, i);
  append_relations (menu, profile, current);
  return G_MENU_MODEL (menu);
}
