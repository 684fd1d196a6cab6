problem:
  instance: { N: 1, C: 64, M: 64, R: 3, S: 3, P: 56, Q: 56, stride: 1 }
