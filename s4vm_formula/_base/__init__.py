"""What every part uses: options, messages, array types, blocks and threads."""
