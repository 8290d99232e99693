"""Job history: from other systems' exports, and as jobs are given out."""
