"""What is taken out of the artifacts before anything is published from them."""
