from django.contrib.auth.forms import UserCreationForm
from django.forms import ChoiceField, ModelForm

from termloom.accounts.models import Token, User


class FirstAdminForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]


class NewUserForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username", "role"]


class AccessForm(ModelForm):
    class Meta:
        model = User
        fields = ["role", "is_active"]


class TokenForm(ModelForm):
    scope = ChoiceField(choices=Token.Scope, initial=Token.Scope.READ, label="Access")

    class Meta:
        model = Token
        fields = ["name", "scope"]
        labels = {"name": "What it is for"}
