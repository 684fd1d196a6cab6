problem:
  instance: { N: 1, C: 256, M: 512, R: 1, S: 1, P: 7, Q: 7, stride: 2 }
