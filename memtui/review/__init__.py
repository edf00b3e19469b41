"""What only a reviewer needs: approved content, pins, dismissals, and the journal behind every write."""
