"""What an analyst asks, answered once for the portal and the look-ups."""
