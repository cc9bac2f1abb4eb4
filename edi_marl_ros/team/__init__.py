"""A team's mind: what each predator believes, when it talks and how it acts."""
