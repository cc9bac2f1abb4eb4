"""Small authenticated datagrams between machines, and the nodes that use them in place of DDS."""
