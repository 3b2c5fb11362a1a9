"""What happened: event types, their recording, and the notification feed."""
