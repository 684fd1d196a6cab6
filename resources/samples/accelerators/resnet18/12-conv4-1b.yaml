problem:
  instance: { N: 1, C: 256, M: 256, R: 3, S: 3, P: 14, Q: 14, stride: 1 }
