problem:
  instance: { N: 1, C: 512, M: 1000, R: 1, S: 1, P: 1, Q: 1, stride: 1 }
