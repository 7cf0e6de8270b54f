from django.urls import path

from curation.views import concepts, disputes, neighbourhood, reports, review

urlpatterns = [
    path("review/", review.review, name="review"),
    path("review/answer/", review.answer, name="answer"),
    path("review/undo/", review.undo_last, name="undo_last"),
    path("review/around/<int:term>/", neighbourhood.neighbourhood, name="neighbourhood"),
    path("disputes/", disputes.disputes, name="disputes"),
    path("disputes/<int:pk>/rule/", disputes.rule, name="rule"),
    path("edit/<int:concept>/", concepts.edit, name="edit_concept"),
    path("history/", reports.log_page, name="history"),
    path("history/<int:pk>/undo/", concepts.undo, name="undo"),
    path("quality/", reports.quality, name="quality"),
    path("quality/raters/", reports.set_raters, name="set_raters"),
]
