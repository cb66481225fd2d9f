"""The forward camera, drawn by Panda3D's software renderer."""
