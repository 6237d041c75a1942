System.Console.WriteLine("heap " + System.GC.GetGCMemoryInfo().TotalAvailableMemoryBytes);
