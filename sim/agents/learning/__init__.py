"""The learning agent, `tactical`: a small neural network that is trained by playing the engine. It reads no rule."""
