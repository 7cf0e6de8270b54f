"""The forms that set a gold set up."""

from typing import Any

from django import forms

from curation.gold import labels, sets
from curation.log import MAX_RATERS
from curation.models import GoldSet
from kg.annotated.records import MAX_LABEL_LENGTH
from kg.errors import UserError
from kg.models import Source
from kg.text.keys import tidy

SHORTEST_PASSAGE = 200
SPARE_LABEL_ROWS = 3


class GoldSetForm(forms.ModelForm):
    annotators = forms.ModelMultipleChoiceField(
        sets.possible_annotators(),
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    raters_per_document = forms.IntegerField(min_value=1, max_value=MAX_RATERS)
    shared_percent = forms.IntegerField(
        min_value=0,
        max_value=100,
        label="Share of documents with that many raters (%)",
        help_text="The others get one.",
    )

    class Meta:
        model = GoldSet
        fields = [
            *("name", "annotators", "raters_per_document", "shared_percent", "passage_length"),
            *("allows_overlaps", "suggestions", "uncertain_first", "practice", "practice_size"),
            "guidelines",
        ]
        labels = {
            "allows_overlaps": "Spans may overlap",
            "uncertain_first": "Hand out first what the tagger is least sure of",
            "practice": "Newcomers practise on",
            "practice_size": "Passages of practice",
        }
        help_texts = {
            "passage_length": "In characters, for documents added from now on. 0 keeps them whole.",
            "suggestions": "Shared suggestions raise the raters' agreement.",
            "practice": "A frozen version of this set or of another.",
        }
        widgets = {"guidelines": forms.Textarea(attrs={"rows": 14, "class": "prose"})}

    def clean_name(self) -> str:
        return tidy(self.cleaned_data["name"])

    def clean_passage_length(self) -> int:
        if 0 < (length := self.cleaned_data["passage_length"]) < SHORTEST_PASSAGE:
            raise forms.ValidationError(f"A passage has at least {SHORTEST_PASSAGE} characters.")
        return length


class LabelForm(forms.Form):
    name = forms.CharField(max_length=MAX_LABEL_LENGTH, required=False)
    key = forms.RegexField(
        labels.KEY_PATTERN,
        max_length=1,
        required=False,
        error_messages={"invalid": "A key is one letter or digit."},
        widget=forms.TextInput(attrs={"size": 1}),
    )
    colour = forms.RegexField(labels.COLOUR_PATTERN, widget=forms.ColorInput)
    types = forms.CharField(required=False, max_length=2000)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.widget.attrs["aria-label"] = f"Label {name}"


class BaseLabelForms(forms.BaseFormSet):
    def labels(self) -> list[labels.Label]:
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
            labels.check(self.labels())
        except UserError as error:
            raise forms.ValidationError(str(error)) from error


def label_forms(data: Any, current: list[labels.Label]) -> Any:
    rows = [label | {"types": "; ".join(label["types"])} for label in current]
    spare = (labels.COLOURS[(len(rows) + n) % len(labels.COLOURS)] for n in range(SPARE_LABEL_ROWS))
    most = labels.MAX_LABELS + SPARE_LABEL_ROWS
    factory = forms.formset_factory(
        LabelForm, BaseLabelForms, extra=0, max_num=most, validate_max=True
    )
    return factory(data, initial=rows + [{"colour": colour} for colour in spare], prefix="label")


class SampleForm(forms.Form):
    corpus = forms.ModelChoiceField(Source.objects.visible().filter(kind=Source.Kind.CORPUS))
    count = forms.IntegerField(min_value=1, max_value=sets.MAX_SAMPLE, initial=20, label="How many")
    seed = forms.IntegerField(min_value=0, max_value=2**32, initial=0)
    unseen_only = forms.BooleanField(required=False, label="Only dev and test documents")
