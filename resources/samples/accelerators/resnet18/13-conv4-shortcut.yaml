problem:
  instance: { N: 1, C: 128, M: 256, R: 1, S: 1, P: 14, Q: 14, stride: 2 }
