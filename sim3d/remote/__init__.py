"""The remote protocol: JSON-RPC 2.0 over WebSocket."""
