"""The Explore page as one HTML file, with a frame computed ahead for each segment."""
