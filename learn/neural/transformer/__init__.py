"""Transformers that propose and rescore translations.

Training needs PyTorch, which only this folder imports. Translating needs ONNX Runtime alone.
"""
