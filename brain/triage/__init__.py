"""From the text of a work order to its place, trade, vendor, approval and digest."""
