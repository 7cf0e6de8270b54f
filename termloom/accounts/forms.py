from django.contrib.auth.forms import UserCreationForm
from django.forms import ModelForm

from termloom.accounts.models import User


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
