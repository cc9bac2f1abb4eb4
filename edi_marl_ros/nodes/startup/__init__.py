"""Starting and ending a run's processes, with or without `ros2 launch`."""
