"""The graph's composition as bar charts."""

from django.http import HttpResponse
from django.shortcuts import render

from kg import database
from kg.graph import store
from kg.graph.census import census
from termloom.accounts.access import Request


@database.snapshot()
def charts(request: Request) -> HttpResponse:
    return render(request, "kg/charts.html", {"census": census(store.live_version_id() or 0)})
