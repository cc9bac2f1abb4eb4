"""A team's mind: what each robot believes, when it talks and how it acts."""
