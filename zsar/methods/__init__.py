"""Recognition methods: tensors in, class scores out."""
