from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy

from termloom.accounts import views

sign_in = auth.LoginView.as_view(
    template_name="accounts/form.html", extra_context={"title": "Sign in", "action": "Sign in"}
)
change_password = auth.PasswordChangeView.as_view(
    template_name="accounts/form.html",
    success_url=reverse_lazy("home"),
    extra_context={"action": "Change password"},
)

urlpatterns = [
    path("sign-in/", sign_in, name="sign_in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign_out"),
    path("password/", change_password, name="change_password"),
    path("tokens/", views.list_tokens, name="tokens"),
    path("tokens/<id:pk>/revoke/", views.revoke_token, name="revoke_token"),
    path("first-admin/<token>/", views.first_admin, name="first_admin"),
    path("demo/<token>/", views.demo_sign_in, name="demo_sign_in"),
    path("people/", views.people, name="people"),
    path("people/<id:pk>/", views.set_access, name="set_access"),
]
