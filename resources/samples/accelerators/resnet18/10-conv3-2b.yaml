problem:
  instance: { N: 1, C: 128, M: 128, R: 3, S: 3, P: 28, Q: 28, stride: 1 }
