"""The guard from messages: how two robots come to share a line between them without ever measuring each other."""
