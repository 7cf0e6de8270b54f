from django.urls import include, path, register_converter
from django.urls.converters import StringConverter

from curation.releases.making import NAME
from curation.views import (
    concepts,
    disputes,
    dropped,
    neighbourhood,
    releases,
    repair,
    reports,
    review,
    sssom,
    team,
)
from curation.views.gold import agreement, editor, files, rulings, sets
from curation.views.terminology import hierarchy, sheets, subsets, table


class ReleaseConverter(StringConverter):
    regex = NAME


register_converter(ReleaseConverter, "release")

urlpatterns = [
    path("review/", review.review, name="review"),
    path("review/answer/", review.answer, name="answer"),
    path("review/sheets/", sheets.sheets, name="sheets"),
    path("review/sheets/export/", sheets.export, name="export_sheet"),
    path("review/sheets/<id:pk>/", sheets.sheet, name="sheet"),
    path("review/<name>/", review.review, name="queue"),
    path("review/<name>/undo/", review.undo_last, name="undo_last"),
    path("concepts/dropped/", dropped.dropped, name="dropped"),
    path("concepts/dropped/<id:term>/restore/", dropped.restore_term, name="restore"),
    path("review/around/<id:term>/", neighbourhood.neighbourhood, name="neighbourhood"),
    path("concepts/table/", table.concept_table, name="table"),
    path("concepts/table/act/", table.act, name="bulk"),
    path("concepts/table/save/", table.save, name="save_filters"),
    path("concepts/views/<id:pk>/delete/", table.delete_view, name="delete_view"),
    path("concepts/hierarchy/", hierarchy.hierarchy, name="hierarchy"),
    path("concepts/new/", hierarchy.create, name="create_concept"),
    path("concepts/subsets/", subsets.list_subsets, name="subsets"),
    path("concepts/subsets/<id:pk>/", subsets.subset, name="subset"),
    path("concepts/subsets/<id:pk>/update/", subsets.update, name="update_subset"),
    path("concepts/subsets/<id:pk>/delete/", subsets.delete, name="delete_subset"),
    path("team/", team.dashboard, name="dashboard"),
    path("team/activity/", team.feed, name="activity"),
    path("team/assignments/", team.assignments, name="assignments"),
    path("team/assignments/<id:pk>/remove/", team.unassign, name="unassign"),
    path("team/guidelines/", team.set_guidelines, name="set_guidelines"),
    path("team/repair/", repair.repair, name="repair"),
    path("team/repair/<id:pk>/restore/", repair.restore, name="restore_reverted"),
    path("team/repair/sources/<id:pk>/", repair.withdraw, name="withdraw"),
    path("disputes/", disputes.disputes, name="disputes"),
    path("disputes/<id:pk>/rule/", disputes.rule, name="rule"),
    path("edit/<id:concept>/", concepts.edit, name="edit_concept"),
    path("history/", reports.log_page, name="history"),
    path("history/<id:pk>/undo/", concepts.undo, name="undo"),
    path("quality/", reports.quality, name="quality"),
    path("quality/raters/", reports.set_raters, name="set_raters"),
    path("gold/", sets.gold_sets, name="gold_sets"),
    path("gold/new/", sets.settings, name="new_gold_set"),
    path("gold/import/", files.start_import, name="import_gold"),
    path("gold/<id:pk>/", sets.gold_set, name="gold_set"),
    path("gold/<id:pk>/settings/", sets.settings, name="gold_settings"),
    path("gold/<id:pk>/sample/", sets.sample, name="gold_sample"),
    path("gold/<id:pk>/delete/", sets.delete, name="gold_delete"),
    path("gold/<id:pk>/freeze/", sets.freeze, name="gold_freeze"),
    path("gold/<id:pk>/versions/<id:number>/", sets.version, name="gold_version"),
    path("gold/<id:pk>/export/", files.start_export, name="export_gold"),
    path("gold/<id:pk>/next/", editor.next_passage, name="gold_next"),
    path("gold/<id:pk>/agreement/", agreement.report, name="gold_agreement"),
    path("gold/<id:pk>/disagreements/", agreement.disagreements, name="gold_disagreements"),
    path("gold/<id:pk>/adjudicate/", rulings.adjudicate, name="gold_adjudicate"),
    path("gold/<id:pk>/adjudicate/undo/", rulings.undo, name="gold_undo_ruling"),
    path("gold/<id:pk>/adjudicate/<id:dispute>/", rulings.rule, name="gold_rule"),
    path("gold/ratings/<uuid:key>/", editor.editor, name="gold_editor"),
    path("gold/ratings/<uuid:key>/edit/", editor.edit, name="gold_edit"),
    path("gold/ratings/<uuid:key>/finish/", editor.finish, name="gold_finish"),
    path("gold/ratings/<uuid:key>/reopen/", editor.reopen, name="gold_reopen"),
    path("gold/concepts/", editor.concepts, name="gold_concepts"),
    path("tools/sssom/", sssom.sssom, name="sssom"),
    path("tools/sssom/<id:pk>/withdraw/", sssom.withdraw, name="withdraw_sssom"),
    path("tools/releases/", releases.releases, name="releases"),
    path("tools/releases/<release:name>/", releases.release, name="release"),
    path("tools/releases/<release:name>/zip/", releases.download, name="download_release"),
    path("tools/releases/<release:name>/verify/", releases.verify, name="verify_release"),
    path(
        "tools/releases/<release:name>/files/<path:path>",
        releases.download_file,
        name="release_file",
    ),
    path("label-studio/", include("curation.views.label_studio.urls")),
]
