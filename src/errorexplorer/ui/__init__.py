"""What is on screen and what each gesture does, with no widget library."""
