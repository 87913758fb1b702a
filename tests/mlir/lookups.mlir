// Lookups and slices as torch-mlir writes them. Element [i, j] of the table is 10 * (i + 1) + j.
#all = affine_map<(b, s, j) -> (b, s, j)>
#ids = affine_map<(b, s, j) -> (b, s)>
#both = affine_map<(i, j) -> (i, j)>
#rows = affine_map<(i, j) -> (i)>
!table = tensor<?x?xf32>

// It writes into its last argument.
func.func private @embed(%table: !table, %ids: tensor<?x?xi64>, %into: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %0 = arith.constant 0 : index
  %result = linalg.generic {indexing_maps = [#ids, #all], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%ids : tensor<?x?xi64>) outs(%into : tensor<?x?x?xf32>) {
  ^bb0(%id: i64, %out: f32):
    %row = arith.index_cast %id : i64 to index
    %j = linalg.index 2 : index
    %rows = tensor.dim %table, %0 : !table
    %fits = arith.cmpi slt, %row, %rows : index
    cf.assert %fits, "index must be smaller than dim size"
    %x = tensor.extract %table[%row, %j] : !table
    linalg.yield %x : f32
  } -> tensor<?x?x?xf32>
  return %result : tensor<?x?x?xf32>
}

// A negative index counts from the end.
func.func private @index(%table: !table, %ids: tensor<?xi32>, %into: !table) -> !table {
  %0 = arith.constant 0 : index
  %zero = arith.constant 0 : i64
  %result = linalg.generic {indexing_maps = [#rows, #both], iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<?xi32>) outs(%into : !table) {
  ^bb0(%narrow: i32, %out: f32):
    %id = arith.extsi %narrow : i32 to i64
    %rows = tensor.dim %table, %0 : !table
    %size = arith.index_cast %rows : index to i64
    %is_negative = arith.cmpi slt, %id, %zero : i64
    %wrapped = arith.addi %id, %size : i64
    %chosen = arith.select %is_negative, %wrapped, %id : i64
    %row = arith.index_cast %chosen : i64 to index
    %j = linalg.index 1 : index
    %x = tensor.extract %table[%row, %j] : !table
    linalg.yield %x : f32
  } -> !table
  return %result : !table
}

// The result is transposed, and the indices are loaded too, from the last to the first.
func.func private @select(%table: !table, %ids: tensor<?xindex>, %into: !table) -> !table {
  %2 = arith.constant 2 : index
  %result = linalg.generic {indexing_maps = [#both], iterator_types = ["parallel", "parallel"]}
      outs(%into : !table) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = arith.subi %2, %j : index
    %row = tensor.extract %ids[%k] : tensor<?xindex>
    %x = tensor.extract %table[%row, %i] : !table
    linalg.yield %x : f32
  } -> !table
  return %result : !table
}

func.func private @slice(%table: !table, %start: index, %step: index, %into: !table) -> !table {
  %result = linalg.generic {indexing_maps = [#both], iterator_types = ["parallel", "parallel"]}
      outs(%into : !table) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %steps = arith.muli %i, %step : index
    %row = arith.addi %start, %steps : index
    %x = tensor.extract %table[%row, %j] : !table
    linalg.yield %x : f32
  } -> !table
  return %result : !table
}

func.func private @table() -> !table {
  %table = arith.constant dense<[[10., 11., 12.], [20., 21., 22.], [30., 31., 32.], [40., 41., 42.],
                                 [50., 51., 52.]]> : tensor<5x3xf32>
  %any = tensor.cast %table : tensor<5x3xf32> to !table
  return %any : !table
}

func.func private @junk(%rows: index) -> !table {
  %3 = arith.constant 3 : index
  %junk = arith.constant 99. : f32
  %result = tensor.splat %junk[%rows, %3] : !table
  return %result : !table
}

// Prints the elements in order, two digits to each.
func.func private @show(%x: !table) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %3 = arith.constant 3 : index
  %zero = arith.constant 0 : i64
  %hundred = arith.constant 100 : i64
  %rows = tensor.dim %x, %0 : !table
  %count = arith.muli %rows, %3 : index
  %digits = scf.for %k = %0 to %count step %1 iter_args(%so_far = %zero) -> i64 {
    %i = arith.divui %k, %3 : index
    %j = arith.remui %k, %3 : index
    %element = tensor.extract %x[%i, %j] : !table
    %number = arith.fptosi %element : f32 to i64
    %shifted = arith.muli %so_far, %hundred : i64
    %next = arith.addi %shifted, %number : i64
    scf.yield %next : i64
  }
  vector.print %digits : i64
  return
}

// Into the first two of every three rows, which are not evenly spaced. It shows rows 1 to 3.
func.func private @try_embed(%ids: tensor<2x2xi64>) {
  %2 = arith.constant 2 : index
  %3 = arith.constant 3 : index
  %junk = arith.constant 99. : f32
  %table = func.call @table() : () -> !table
  %any = tensor.cast %ids : tensor<2x2xi64> to tensor<?x?xi64>
  %whole = tensor.splat %junk : tensor<2x3x3xf32>
  %part = tensor.extract_slice %whole[0, 0, 0] [%2, %2, %3] [1, 1, 1] : tensor<2x3x3xf32> to tensor<?x?x?xf32>
  %found = func.call @embed(%table, %any, %part) : (!table, tensor<?x?xi64>, tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  %joined = tensor.insert_slice %found into %whole[0, 0, 0] [%2, %2, %3] [1, 1, 1] : tensor<?x?x?xf32> into tensor<2x3x3xf32>
  %flat = tensor.collapse_shape %joined [[0, 1], [2]] : tensor<2x3x3xf32> into tensor<6x3xf32>
  %shown = tensor.extract_slice %flat[1, 0] [%3, %3] [1, 1] : tensor<6x3xf32> to !table
  func.call @show(%shown) : (!table) -> ()
  return
}

func.func private @try_index(%ids: tensor<3xi32>) {
  %3 = arith.constant 3 : index
  %table = func.call @table() : () -> !table
  %into = func.call @junk(%3) : (index) -> !table
  %any = tensor.cast %ids : tensor<3xi32> to tensor<?xi32>
  %found = func.call @index(%table, %any, %into) : (!table, tensor<?xi32>, !table) -> !table
  func.call @show(%found) : (!table) -> ()
  return
}

func.func private @try_select(%ids: tensor<3xindex>) {
  %3 = arith.constant 3 : index
  %table = func.call @table() : () -> !table
  %into = func.call @junk(%3) : (index) -> !table
  %any = tensor.cast %ids : tensor<3xindex> to tensor<?xindex>
  %found = func.call @select(%table, %any, %into) : (!table, tensor<?xindex>, !table) -> !table
  func.call @show(%found) : (!table) -> ()
  return
}

func.func private @try_slice(%start: index, %step: index, %rows: index) {
  %table = func.call @table() : () -> !table
  %into = func.call @junk(%rows) : (index) -> !table
  %found = func.call @slice(%table, %start, %step, %into) : (!table, index, index, !table) -> !table
  func.call @show(%found) : (!table) -> ()
  return
}

func.func @run() {
  %a = arith.constant dense<[[0, 4], [2, 1]]> : tensor<2x2xi64>
  func.call @try_embed(%a) : (tensor<2x2xi64>) -> () // 505152999999303132
  %b = arith.constant dense<[[0, -1], [2, -9]]> : tensor<2x2xi64>
  func.call @try_embed(%b) : (tensor<2x2xi64>) -> () // 999999303132
  %c = arith.constant dense<[1, 4, 0]> : tensor<3xindex>
  func.call @try_select(%c) : (tensor<3xindex>) -> () // 105020115121125222
  %d = arith.constant dense<[1, 4, 4611686018427387904]> : tensor<3xindex>
  func.call @try_select(%d) : (tensor<3xindex>) -> () // 5020005121005222
  %e = arith.constant dense<[-5, 4, -2]> : tensor<3xi32>
  func.call @try_index(%e) : (tensor<3xi32>) -> () // 101112505152404142
  %f = arith.constant dense<[-5, -1, -6]> : tensor<3xi32>
  func.call @try_index(%f) : (tensor<3xi32>) -> () // 101112505152000000

  %0 = arith.constant 0 : index
  %3 = arith.constant 3 : index
  %4 = arith.constant 4 : index
  %9 = arith.constant 9 : index
  %back = arith.constant -2 : index
  func.call @try_slice(%4, %back, %3) : (index, index, index) -> () // 505152303132101112
  func.call @try_slice(%9, %back, %0) : (index, index, index) -> () // 0
  return
}

func.func @fail_assertion() {
  %ids = arith.constant dense<[[0, 4], [5, 1]]> : tensor<2x2xi64>
  func.call @try_embed(%ids) : (tensor<2x2xi64>) -> ()
  return
}

func.func @slice_outside() {
  %3 = arith.constant 3 : index
  %back = arith.constant -2 : index
  func.call @try_slice(%3, %back, %3) : (index, index, index) -> ()
  return
}
