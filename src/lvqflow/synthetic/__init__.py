"""Drawing the synthetic faces and objects of the demo."""
