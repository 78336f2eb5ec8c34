"""What every layer needs: errors, whole files, sheets, pages and parallel work."""
