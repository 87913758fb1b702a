// What every program here is joined with. Element i of the data is bits 20..39 of i * 2654435761.
// The checksum depends on the order: 31 * seed + sum of x[i] * (i + 1), modulo 2^64.

func.func private @data_f32(%n: index) -> tensor<?xf32> {
  %zero = arith.constant 0 : i64
  %mul = arith.constant 2654435761 : i64
  %shift = arith.constant 20 : i64
  %mask = arith.constant 1048575 : i64
  %e = tensor.empty(%n) : tensor<?xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%e : tensor<?xf32>) {
  ^bb0(%o: f32):
    %i = linalg.index 0 : index
    %a = arith.index_cast %i : index to i64
    %b = arith.muli %a, %mul : i64
    %c = arith.shrui %b, %shift : i64
    %v = arith.andi %c, %mask : i64
    %x = arith.sitofp %v : i64 to f32
    linalg.yield %x : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func private @sum_f32(%t: tensor<?xf32>, %seed: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %k = arith.constant 31 : i64
  %init = arith.muli %seed, %k : i64
  %n = tensor.dim %t, %c0 : tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %init) -> i64 {
    %x = tensor.extract %t[%i] : tensor<?xf32>
    %v = arith.fptosi %x : f32 to i64
    %j = arith.addi %i, %c1 : index
    %w = arith.index_cast %j : index to i64
    %p = arith.muli %v, %w : i64
    %s = arith.addi %acc, %p : i64
    scf.yield %s : i64
  }
  return %r : i64
}

func.func private @data_i8(%n: index) -> tensor<?xi8> {
  %zero = arith.constant 0 : i64
  %mul = arith.constant 2654435761 : i64
  %shift = arith.constant 20 : i64
  %mask = arith.constant 1048575 : i64
  %e = tensor.empty(%n) : tensor<?xi8>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%e : tensor<?xi8>) {
  ^bb0(%o: i8):
    %i = linalg.index 0 : index
    %a = arith.index_cast %i : index to i64
    %b = arith.muli %a, %mul : i64
    %c = arith.shrui %b, %shift : i64
    %v = arith.andi %c, %mask : i64
    %x = arith.trunci %v : i64 to i8
    linalg.yield %x : i8
  } -> tensor<?xi8>
  return %r : tensor<?xi8>
}

func.func private @sum_i8(%t: tensor<?xi8>, %seed: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %k = arith.constant 31 : i64
  %init = arith.muli %seed, %k : i64
  %n = tensor.dim %t, %c0 : tensor<?xi8>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %init) -> i64 {
    %x = tensor.extract %t[%i] : tensor<?xi8>
    %v = arith.extui %x : i8 to i64
    %j = arith.addi %i, %c1 : index
    %w = arith.index_cast %j : index to i64
    %p = arith.muli %v, %w : i64
    %s = arith.addi %acc, %p : i64
    scf.yield %s : i64
  }
  return %r : i64
}

func.func private @data_i64(%n: index) -> tensor<?xi64> {
  %zero = arith.constant 0 : i64
  %mul = arith.constant 2654435761 : i64
  %shift = arith.constant 20 : i64
  %mask = arith.constant 1048575 : i64
  %e = tensor.empty(%n) : tensor<?xi64>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%e : tensor<?xi64>) {
  ^bb0(%o: i64):
    %i = linalg.index 0 : index
    %a = arith.index_cast %i : index to i64
    %b = arith.muli %a, %mul : i64
    %c = arith.shrui %b, %shift : i64
    %v = arith.andi %c, %mask : i64
    %x = arith.addi %v, %zero : i64
    linalg.yield %x : i64
  } -> tensor<?xi64>
  return %r : tensor<?xi64>
}

func.func private @sum_i64(%t: tensor<?xi64>, %seed: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %k = arith.constant 31 : i64
  %init = arith.muli %seed, %k : i64
  %n = tensor.dim %t, %c0 : tensor<?xi64>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %init) -> i64 {
    %x = tensor.extract %t[%i] : tensor<?xi64>
    %v = arith.addi %x, %zero : i64
    %j = arith.addi %i, %c1 : index
    %w = arith.index_cast %j : index to i64
    %p = arith.muli %v, %w : i64
    %s = arith.addi %acc, %p : i64
    scf.yield %s : i64
  }
  return %r : i64
}
