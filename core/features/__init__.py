"""Each feature is a folder with its tables, actions and commands. It joins the assistant by this list.

A feature imports from another only what that one's `__init__` exports.
"""

from core.features import (
    accounts,
    agenda,
    beliefs,
    coaching,
    documents,
    goals,
    habits,
    insights,
    mail,
    news,
    profile,
    projects,
    routines,
    sources,
    status,
    tools,
    usage,
    weather,
)

FEATURES = (
    agenda.FEATURE,
    status.FEATURE,
    profile.FEATURE,
    beliefs.FEATURE,
    coaching.FEATURE,
    projects.FEATURE,
    goals.FEATURE,
    habits.FEATURE,
    weather.FEATURE,
    news.FEATURE,
    mail.FEATURE,
    documents.FEATURE,
    routines.FEATURE,
    insights.FEATURE,
    tools.FEATURE,
    sources.FEATURE,
    accounts.FEATURE,
    usage.FEATURE,
)
