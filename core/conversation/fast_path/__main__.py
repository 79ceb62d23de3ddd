"""Counts the frames of the tagger's examples anew."""

from core.conversation.fast_path import frames

if __name__ == "__main__":
    frames.FILE.write_text(frames.counted(), encoding="utf-8")
