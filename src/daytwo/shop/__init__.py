"""The application that breaks. Each `Program` here runs as a pod: a real process behind a real socket."""
