from django.contrib.auth import views as auth
from django.urls import path
from django.utils.translation import gettext_lazy

from termloom.accounts import single_sign_on, views
from termloom.accounts.forms import SignInForm
from termloom.views import people

sign_in = auth.LoginView.as_view(
    template_name="accounts/form.html",
    authentication_form=SignInForm,
    extra_context={
        "title": gettext_lazy("Sign in"),
        "action": gettext_lazy("Sign in"),
        "offers_sso": True,
    },
)

urlpatterns = [
    path("sign-in/", sign_in, name="sign_in"),
    path("sign-in/<provider_id>/", single_sign_on.start, name="openid_connect_login"),
    path("sign-in/<provider_id>/callback/", single_sign_on.finish, name="openid_connect_callback"),
    path("join/<token>/", views.join, name="join"),
    path("password/<uidb64>/<token>/", views.ResetPassword.as_view(), name="reset_password"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign_out"),
    path("password/", views.ChangePassword.as_view(), name="change_password"),
    path("tokens/", views.list_tokens, name="tokens"),
    path("tokens/<id:pk>/revoke/", views.revoke_token, name="revoke_token"),
    path("first-admin/<token>/", views.first_admin, name="first_admin"),
    path("demo/<token>/", views.demo_sign_in, name="demo_sign_in"),
    path("people/", people.people, name="people"),
    path("people/<id:pk>/", people.set_access, name="set_access"),
    path("people/<id:pk>/reset/", people.make_reset_link, name="make_reset_link"),
    path("people/invitations/", people.invite, name="invite"),
    path(
        "people/invitations/<id:pk>/withdraw/",
        people.withdraw_invitation,
        name="withdraw_invitation",
    ),
    path("people/audit/", people.audit_log, name="audit_log"),
]
