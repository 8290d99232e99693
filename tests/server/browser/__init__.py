"""A package, so that its browser and its server end with it. Playwright holds the thread's event loop."""
