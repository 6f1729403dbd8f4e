"""The licence school: the syllabus, a lesson's briefing and demonstration, an attempt, and its verdict."""
