package demo;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

public class Sizes {
  public static void main(String[] ignored) {
    var vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    System.out.println("heap " + vm.getVMOption("MaxHeapSize").getValue());
    for (var name : "InitialHeapSize ThreadStackSize MaxMetaspaceSize MaxDirectMemorySize".split(" "))
      System.out.println(name + " " + vm.getVMOption(name).getValue());
  }
}
