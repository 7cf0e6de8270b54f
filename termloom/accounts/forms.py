from typing import Any

from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.core.exceptions import ValidationError
from django.forms import ChoiceField, ModelForm
from django.utils.translation import gettext_lazy

from kg.errors import UserError
from termloom.accounts import audit, throttling
from termloom.accounts.models import Invitation, Token, User

ROLE = gettext_lazy("Role")


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        name = throttling.logged_name(self.cleaned_data.get("username", ""))
        try:
            throttling.refuse_guessing(self.request, name)
            return super().clean()
        except UserError as error:
            raise ValidationError(str(error)) from None
        except ValidationError:
            audit.record(self.request, None, throttling.WRONG_PASSWORD, name)
            raise


class InvitationForm(ModelForm):
    class Meta:
        model = Invitation
        fields = ["name", "role"]
        labels = {"name": gettext_lazy("For whom"), "role": ROLE}


class JoinForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]


class NewUserForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username", "role"]
        labels = {"role": ROLE}

    def __init__(self, *given: Any, **named: Any) -> None:
        super().__init__(*given, **named)
        del self.fields["username"].widget.attrs["autofocus"]  # It is not first on its page.


class AccessForm(ModelForm):
    class Meta:
        model = User
        fields = ["role", "is_active"]


class TokenForm(ModelForm):
    scope = ChoiceField(choices=Token.Scope, initial=Token.Scope.READ, label=gettext_lazy("Access"))

    class Meta:
        model = Token
        fields = ["name", "scope"]
        labels = {"name": gettext_lazy("What it is for")}
