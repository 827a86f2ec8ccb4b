"""What a teacher wants to know, worked out from any tracer’s estimates."""
