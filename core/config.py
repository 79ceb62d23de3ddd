"""The numbers that shape the assistant. Each is a `TACT_` setting; docs/settings.md explains them."""

from typing import Literal

from pydantic import BaseModel, Field


class Config(BaseModel):
    seed: int = 0
    candidates: int = Field(default=2, ge=1, le=8)
    similar_situations: int = Field(default=5, ge=0, le=50)
    timeline_minutes: int = Field(default=10, ge=0, le=240)
    timeline_hours: int = Field(default=4, ge=0, le=24)
    timeline_blocks: int = Field(default=3, ge=0, le=42)
    prompt_tokens: int = Field(default=1536, ge=768)
    model_reads: Literal["never", "unsure", "always"] = "unsure"
    model_timeout: float = Field(default=90, gt=0, le=3600)
    train: bool = True
    train_minutes: float = Field(default=60, gt=0, le=24 * 60)
    train_pairs: int = Field(default=200, ge=1)
    train_ratings: int = Field(default=16, ge=0)
    distil: bool = True
    train_balanced: bool = True
    min_new_pairs: int = Field(default=5, ge=1)

    @property
    def agent_prompt_tokens(self) -> int | None:
        """The cap on the agent loop's prompt. The default is sized for nudges, so only the owner's counts."""
        return self.prompt_tokens if "prompt_tokens" in self.model_fields_set else None
