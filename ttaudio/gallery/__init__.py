"""What a room that runs unattended needs: hours, counts, a service and a soundcheck."""
