"""Real robots: the fleet file, bridges to the devices, pose input and the drive back to the starts."""
