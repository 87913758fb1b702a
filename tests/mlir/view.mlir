// The form that gives a view where it can, in a program that is a module. For each case it prints
// the flag and the first stride, and then the last element.
#unused = affine_map<(i) -> (i)>
module @wrapped attributes {test.note = "func.func"} {
  memref.global "private" constant @numbers : memref<2x6xcomplex<f32>> = dense<[
      [(0.0, 0.5), (1.0, 1.5), (2.0, 2.5), (3.0, 3.5), (4.0, 4.5), (5.0, 5.5)],
      [(6.0, 6.5), (7.0, 7.5), (8.0, 8.5), (9.0, 9.5), (10.0, 10.5), (11.0, 11.5)]]>
  memref.global "private" constant @shapes : memref<3x3xindex> = dense<[[2, 2, 2], [1, 1, 8], [1, 3, 3]]>

  func.func private @reshape_and_show(%source: memref<*xcomplex<f32>>, %row: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %shapes = memref.get_global @shapes : memref<3x3xindex>
    %one = memref.subview %shapes[%row, 0] [1, 3] [1, 1] : memref<3x3xindex> to memref<3xindex, strided<[1], offset: ?>>
    %shape = memref.cast %one : memref<3xindex, strided<[1], offset: ?>> to memref<?xindex, strided<[?], offset: ?>>
    %result, %owned = func.call @restride_view_complex_f32_index(%source, %shape)
        : (memref<*xcomplex<f32>>, memref<?xindex, strided<[?], offset: ?>>) -> (memref<*xcomplex<f32>>, i1)
    %m = memref.cast %result : memref<*xcomplex<f32>> to memref<?x?x?xcomplex<f32>, strided<[?, ?, ?], offset: ?>>
    %base, %offset, %sizes:3, %strides:3 = memref.extract_strided_metadata %m
        : memref<?x?x?xcomplex<f32>, strided<[?, ?, ?], offset: ?>>
        -> memref<complex<f32>>, index, index, index, index, index, index, index
    %flag = arith.extui %owned : i1 to i32
    vector.print %flag : i32 punctuation <comma>
    vector.print %strides#0 : index
    %has_elements = arith.cmpi ne, %sizes#0, %c0 : index
    scf.if %has_elements {
      %i = arith.subi %sizes#0, %c1 : index
      %j = arith.subi %sizes#1, %c1 : index
      %k = arith.subi %sizes#2, %c1 : index
      %last = memref.load %m[%i, %j, %k] : memref<?x?x?xcomplex<f32>, strided<[?, ?, ?], offset: ?>>
      %imaginary = complex.im %last : complex<f32>
      vector.print %imaginary : f32
    }
    return
  }

  func.func @run() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %numbers = memref.get_global @numbers : memref<2x6xcomplex<f32>>
    %own = memref.alloc() : memref<2x6xcomplex<f32>>
    memref.copy %numbers, %own : memref<2x6xcomplex<f32>> to memref<2x6xcomplex<f32>>
    %window = memref.subview %own[0, 1] [2, 4] [1, 1]
        : memref<2x6xcomplex<f32>> to memref<2x4xcomplex<f32>, strided<[6, 1], offset: 1>>
    %source = memref.cast %window : memref<2x4xcomplex<f32>, strided<[6, 1], offset: 1>> to memref<*xcomplex<f32>>
    scf.for %row = %c0 to %c3 step %c1 {
      func.call @reshape_and_show(%source, %row) : (memref<*xcomplex<f32>>, index) -> ()
    }

    // A view beside the buffer that it borrows from, which must still be freed once.
    %shapes = memref.get_global @shapes : memref<3x3xindex>
    %first = memref.subview %shapes[0, 0] [1, 3] [1, 1] : memref<3x3xindex> to memref<3xindex, strided<[1]>>
    %shape = memref.cast %first : memref<3xindex, strided<[1]>> to memref<?xindex, strided<[?], offset: ?>>
    %view, %owned = func.call @restride_view_complex_f32_index(%source, %shape)
        : (memref<*xcomplex<f32>>, memref<?xindex, strided<[?], offset: ?>>) -> (memref<*xcomplex<f32>>, i1)
    return
  }
}
