problem:
  instance: { N: 1, C: 64, M: 128, R: 1, S: 1, P: 28, Q: 28, stride: 2 }
