"""Everything that a sentence can ask for. The tagger's labels and a model's schema follow these types."""

from core.understanding.requests import (
    calendar,
    cancelling,
    changes,
    finishing,
    forgetting,
    life,
    lists,
    reminders,
    series,
    settings,
    talk,
    updates,
)
from core.understanding.requests.base import Request

_TYPES: tuple[type[Request], ...] = (
    *(reminders.Remind, reminders.Snooze, reminders.ListReminders),
    *(changes.Move, changes.Rename, cancelling.Cancel, series.Restore),
    *(lists.Add, lists.ShowItems, lists.Clear, lists.Remove, lists.Transfer),
    *(finishing.Finish, calendar.Plan, calendar.AskAgenda),
    *(settings.TellStatus, settings.Wish, settings.Pause, settings.Resume, settings.Set),
    *(updates.MuteTopic, updates.WantBrief, updates.Follow, updates.WatchSomething),
    *(life.TellTastes, life.TellFact, life.TellConstraint, forgetting.ForgetThis),
    *(talk.Answer, talk.TakeBack, talk.AskForHelp, talk.WantNudge, talk.Recall, talk.Talk),
)
REQUESTS = {one.label: one for one in _TYPES}
