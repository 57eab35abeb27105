"""Turn a trained model into int8 ONNX, a Core ML package, and the app's bundle."""
