"""The forms that set a gold set up."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy

from curation.gold import labels, relation_labels, sets
from curation.gold.labels import Label
from curation.log import MAX_RATERS
from curation.models import GoldSet, GoldVersion
from curation.models.gold import Machine
from kg.annotated.records import MAX_LABEL_LENGTH
from kg.errors import UserError
from kg.models import Source
from kg.text.keys import tidy

SHORTEST_PASSAGE = 200
SPARE_LABEL_ROWS = 3


def _version_title(version: GoldVersion) -> str:
    return gettext("%(set)s, version %(number)s") % {
        "set": version.gold_set,
        "number": version.number,
    }


class GoldSetForm(forms.ModelForm):
    annotators = forms.ModelMultipleChoiceField(
        sets.possible_annotators(),
        widget=forms.CheckboxSelectMultiple,
        label=gettext_lazy("Annotators"),
        required=False,
    )
    raters_per_document = forms.IntegerField(
        min_value=1, max_value=MAX_RATERS, label=gettext_lazy("Raters per document")
    )
    shared_percent = forms.IntegerField(
        min_value=0,
        max_value=100,
        label=gettext_lazy("Share of documents with that many raters (%)"),
        help_text=gettext_lazy("The others get one."),
    )

    class Meta:
        model = GoldSet
        fields = [
            *("name", "annotators", "raters_per_document", "shared_percent", "passage_length"),
            *("allows_overlaps", "suggestions", "uncertain_first", "practice", "practice_size"),
            "guidelines",
        ]
        labels = {
            "name": gettext_lazy("Name"),
            "passage_length": gettext_lazy("Passage length"),
            "suggestions": gettext_lazy("Suggestions"),
            "guidelines": gettext_lazy("Guidelines"),
            "allows_overlaps": gettext_lazy("Spans may overlap"),
            "uncertain_first": gettext_lazy("Hand out first what the tagger is least sure of"),
            "practice": gettext_lazy("Newcomers practise on"),
            "practice_size": gettext_lazy("Passages of practice"),
        }
        help_texts = {
            "passage_length": gettext_lazy(
                "In characters, for documents added from now on. 0 keeps them whole."
            ),
            "suggestions": gettext_lazy("Shared suggestions raise the raters' agreement."),
            "practice": gettext_lazy("A frozen version of this set or of another."),
        }
        widgets = {"guidelines": forms.Textarea(attrs={"rows": 14, "class": "prose"})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["practice"].label_from_instance = _version_title  # type: ignore[attr-defined]
        self.fields["practice"].empty_label = gettext("Nothing")  # type: ignore[attr-defined]
        self.fields["suggestions"].choices = [("", gettext("None")), *Machine.choices]  # type: ignore[attr-defined]

    def clean_name(self) -> str:
        return tidy(self.cleaned_data["name"])

    def clean_passage_length(self) -> int:
        if 0 < (length := self.cleaned_data["passage_length"]) < SHORTEST_PASSAGE:
            raise forms.ValidationError(
                gettext("A passage has at least %(least)s characters.")
                % {"least": SHORTEST_PASSAGE}
            )
        return length


class KeyedForm(forms.Form):
    spoken_names: Mapping[str, Any]  # of the fields, whose visible labels are table headings

    name = forms.CharField(max_length=MAX_LABEL_LENGTH, required=False)
    key = forms.RegexField(
        labels.KEY_PATTERN,
        max_length=1,
        required=False,
        error_messages={"invalid": gettext_lazy("A key is one letter or digit.")},
        widget=forms.TextInput(attrs={"size": 1}),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.widget.attrs["aria-label"] = self.spoken_names[name]


class LabelForm(KeyedForm):
    colour = forms.RegexField(labels.COLOUR_PATTERN, widget=forms.ColorInput)
    types = forms.CharField(required=False, max_length=2000)

    spoken_names = {
        "name": gettext_lazy("Label name"),
        "key": gettext_lazy("Label key"),
        "colour": gettext_lazy("Label colour"),
        "types": gettext_lazy("Label types"),
    }


class RelationLabelForm(KeyedForm):
    symmetric = forms.BooleanField(required=False)

    spoken_names = {
        "name": gettext_lazy("Relation name"),
        "key": gettext_lazy("Relation key"),
        "symmetric": gettext_lazy("Relation is symmetric"),
    }


class BaseLabelForms(forms.BaseFormSet):
    check = staticmethod(labels.check)

    def labels(self) -> list[Label]:
        """A row without a name is no label."""
        return [
            labels.tidied(row["name"], row["colour"], row["key"], row["types"].split(";"))
            for row in (form.cleaned_data for form in self.forms)
            if row.get("name")
        ]

    def clean(self) -> None:
        if any(self.errors):
            return
        try:
            self.check(self.labels())
        except UserError as error:
            raise forms.ValidationError(str(error)) from error


class BaseRelationLabelForms(BaseLabelForms):
    check = staticmethod(relation_labels.check)

    def labels(self) -> list[Label]:
        rows = (form.cleaned_data for form in self.forms)
        return [relation_labels.tidied(**row) for row in rows if row.get("name")]


def _formset(form: type[KeyedForm], base: type[BaseLabelForms], extra: int) -> Any:
    most = labels.MAX_LABELS + SPARE_LABEL_ROWS
    return forms.formset_factory(form, base, extra=extra, max_num=most, validate_max=True)


def label_forms(data: Any, current: list[Label]) -> Any:
    rows = [label | {"types": "; ".join(label["types"])} for label in current]
    spare = (labels.COLOURS[(len(rows) + n) % len(labels.COLOURS)] for n in range(SPARE_LABEL_ROWS))
    initial = rows + [{"colour": colour} for colour in spare]
    return _formset(LabelForm, BaseLabelForms, 0)(data, initial=initial, prefix="label")


def relation_label_forms(data: Any, current: list[Label]) -> Any:
    """Unbound if the data has no such rows, which leaves the set's as they are."""
    factory = _formset(RelationLabelForm, BaseRelationLabelForms, SPARE_LABEL_ROWS)
    is_sent = data and "relation-TOTAL_FORMS" in data
    return factory(data if is_sent else None, initial=current, prefix="relation")


class SampleForm(forms.Form):
    corpus = forms.ModelChoiceField(
        Source.objects.visible().filter(kind=Source.Kind.CORPUS), label=gettext_lazy("Corpus")
    )
    count = forms.IntegerField(
        min_value=1, max_value=sets.MAX_SAMPLE, initial=20, label=gettext_lazy("How many")
    )
    seed = forms.IntegerField(min_value=0, max_value=2**32, initial=0, label=gettext_lazy("Seed"))
    unseen_only = forms.BooleanField(
        required=False, label=gettext_lazy("Only dev and test documents")
    )
